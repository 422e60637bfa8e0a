"""Passages whose code was rewritten after they were written."""
