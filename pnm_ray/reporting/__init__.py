"""Pictures and pages that show what a job made."""
