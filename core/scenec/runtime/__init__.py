"""What a job runs on: its files, its workers and its reporting. It knows no stage."""
