"""The parts of the job library that work on JSON, sockets and model files. Standard library only."""
