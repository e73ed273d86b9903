"""The ablations of Luong, Pham and Manning (2015), at a size that two cores can train."""
