"""The shared reader of code spans, fences, trees and shell lines."""
