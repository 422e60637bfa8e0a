"""What a file defines and which words are code in it."""
