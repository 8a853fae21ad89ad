"""The program behind ./heddle: it obtains the dependencies, builds on demand, and starts the command."""
