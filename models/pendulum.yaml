# A 1 kg bob on 10 m of Dyneema, let go 30 degrees from the vertical in still air.
points:
  - {name: anchor, pos_cad: [0, 0, 0], type: STATIC}
  - {name: bob, pos_cad: [0, 0, -10], type: DYNAMIC, extra_mass: 1.0}

tethers:
  - {name: line, start_point: anchor, end_point: bob, n_segments: 5, length: 10,  # unstretched
     diameter_mm: 2, youngs_modulus: 55e9, density: 724, damping_per_stiffness: 0.002}

# Put the anchor 12 m up, and swing the bob to 60 degrees below the horizon.
transforms:
  - {name: release, elevation: -60, azimuth: 0, heading: 0,
     base_pos: [0, 0, 12], base_point: anchor, rot_point: bob}
