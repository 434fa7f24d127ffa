"""What every service shares: messages, errors, page reading, the ledger, blobs and the index."""
