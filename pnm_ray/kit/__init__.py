"""Small G2P and P2G taggers: prepare, train, evaluate, export and run."""
