"""The processes of `luong serve`: workers that answer HTTP, and the supervisor that runs them."""
