"""Unattended running: the daemon, timers and notifications."""
