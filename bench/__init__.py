"""Times the plugin in real LLDBs, side by side with what a person would use instead."""
