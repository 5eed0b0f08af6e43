"""What talks to a server: its address and key, the protocol, and retries."""
