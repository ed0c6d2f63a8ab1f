"""Model, State, kinematics and assembly."""
