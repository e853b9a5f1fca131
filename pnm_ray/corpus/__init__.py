"""Plan a corpus's shards, read them and commit the results, locally or on S3."""
