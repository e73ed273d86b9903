"""Other services' protocols, so that their clients need only another URL.

Each module has `make_router(service)`, and a `DIALECT` for its errors.
"""
