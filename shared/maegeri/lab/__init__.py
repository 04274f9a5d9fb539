"""A gait lab's whole job: from a static trial and walks to joint moments, muscle forces and a report."""
