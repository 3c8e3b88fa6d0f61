"""The program, seen from outside: its commands, ports, files and packages."""
