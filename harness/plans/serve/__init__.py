"""An isolated host with the plugin and the scripted model, for a person or for another test runner."""
