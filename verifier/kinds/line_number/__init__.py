"""Line numbers."""
