"""The parts of the simulator: who is admitted, how ill they get, what is charted, a score."""
