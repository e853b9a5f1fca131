"""Jobs on a cluster of several nodes with a real S3 server, undisturbed and under faults."""
