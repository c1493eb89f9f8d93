"""The state of an open analysis and the commands that change it. No Qt."""
