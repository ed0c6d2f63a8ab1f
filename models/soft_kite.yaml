# An arched tube kite of 25 m², steered from a control unit under its bridle.
# CAD axes: x towards the tail, y along the span, z up, with the control unit at the origin.
environment:
  wind: {speed: 8, from: 270, height: 6, profile: power}

mirror: true  # only the right half is drawn: each `right` row gets a `left` twin

materials:
  - {name: tube, diameter_mm: 1, unit_stiffness: 500 kN, damping_per_stiffness: 0.004, compression_frac: 1}
  - {name: canopy, diameter_mm: 1, unit_stiffness: 200 kN, damping_per_stiffness: 0.01, compression_frac: 0.1}
  - {name: dyneema, diameter_mm: 3, youngs_modulus: 55 GPa, density: 724, damping_per_stiffness: 0.002,
     tensile_strength: 1.2 GPa}

points:
  headers: [name, pos_cad, wing, extra_mass, area, drag_coeff]
  data:
    - [le_centre,      [-1.00, 0.00, 9.50], kite]
    - [te_centre,      [ 1.80, 0.00, 9.50], kite]
    - [le_right_inner, [-0.95, 1.71, 9.20], kite]
    - [te_right_inner, [ 1.75, 1.71, 9.20], kite]
    - [le_right_outer, [-0.75, 3.21, 8.33], kite]
    - [te_right_outer, [ 1.65, 3.21, 8.33], kite]
    - [le_right_tip,   [-0.20, 4.33, 7.00], kite]
    - [te_right_tip,   [ 1.35, 4.33, 7.00], kite]
    - [front_right,    [-0.25, 1.70, 3.80], null, 0.05]  # a knot
    - [sheave_right,   [ 0.70, 1.75, 3.60], null, 0.1]
    - [rear,           [ 0.75, 0.00, 3.90], null, 0.05]  # a knot
    - [kcu,            [ 0.00, 0.00, 0.00], null, 10, 0.15, 1.0]
    - {name: ground, pos_cad: [0, 0, -200], type: STATIC}

segments:  # without an l0, each is as long as it is drawn
  headers: [name, point_i, point_j, material]
  data:
    - [strut_centre,        le_centre,      te_centre,      tube]
    - [strut_right_inner,   le_right_inner, te_right_inner, tube]
    - [strut_right_outer,   le_right_outer, te_right_outer, tube]
    - [strut_right_tip,     le_right_tip,   te_right_tip,   tube]
    - [tube_right_1,        le_centre,      le_right_inner, tube]
    - [tube_right_2,        le_right_inner, le_right_outer, tube]
    - [tube_right_3,        le_right_outer, le_right_tip,   tube]
    - [hem_right_1,         te_centre,      te_right_inner, canopy]
    - [hem_right_2,         te_right_inner, te_right_outer, canopy]
    - [hem_right_3,         te_right_outer, te_right_tip,   canopy]
    - [cloth_right_1a,      le_centre,      te_right_inner, canopy]
    - [cloth_right_1b,      te_centre,      le_right_inner, canopy]
    - [cloth_right_2a,      le_right_inner, te_right_outer, canopy]
    - [cloth_right_2b,      te_right_inner, le_right_outer, canopy]
    - [cloth_right_3a,      le_right_outer, te_right_tip,   canopy]
    - [cloth_right_3b,      te_right_outer, le_right_tip,   canopy]
    - [front_centre,        le_centre,      kcu,            dyneema]
    - [front_right_inner,   le_right_inner, kcu,            dyneema]
    - [front_right_outer,   le_right_outer, front_right,    dyneema]
    - [front_right_tip,     le_right_tip,   front_right,    dyneema]
    - [front_right_main,    front_right,    kcu,            dyneema]
    - [rear_centre,         te_centre,      rear,           dyneema]
    - [rear_right_inner,    te_right_inner, rear,           dyneema]
    - [rear_right_outer,    te_right_outer, sheave_right,   dyneema]
    - [rear_right_tip,      te_right_tip,   sheave_right,   dyneema]
    - [steering_tape_right, sheave_right,   kcu,            dyneema]
    - [depower_tape,        rear,           kcu,            dyneema]

pulleys:  # one rope shares the steering load between the two outer struts
  - {name: right, segment_i: rear_right_outer, segment_j: rear_right_tip, damping: 5}

tethers:
  - {name: main, start_point: ground, end_point: kcu, length: 200, n_segments: 6,
     material: dyneema, diameter_mm: 8}

winches:
  - {name: winch, tethers: [main], mode: speed, speed: 0, max_acceleration: 2}

wings:
  - name: kite
    dynamics_type: PARTICLE_DYNAMICS
    mass: 10  # shared between its points
    origin: kcu
    z_ref_points: [kcu, [[le_centre, 9], [te_centre, 5]]]  # straight up in CAD
    y_ref_points: [le_left_outer, le_right_outer]
    chords:
      - [le_right_tip, te_right_tip]
      - [le_right_outer, te_right_outer]
      - [le_right_inner, te_right_inner]
      - [le_centre, te_centre]
    aero: {airfoil: {file: ../data/tube_kite_section.csv}, panels: 24, spacing: split}

transforms:
  - {name: launch, wing: kite, elevation: 70, azimuth: 0, heading: 0,
     base_point: ground, base_pos: [0, 0, 0]}

actuators:  # a segment's rest length grows by gain * value, in metres
  - name: steering
    range: [-1, 1]
    rate_limit: 1.5
    segments: {steering_tape_right: {gain: 0.45}, steering_tape_left: {gain: -0.45}}
  - name: depower
    range: [0, 1]
    rate_limit: 0.2
    segments: {depower_tape: {gain: 0.4}, steering_tape_right: {gain: 0.3}, steering_tape_left: {gain: 0.3}}

control: {mode: figure_eight, steering: steering, elevation: 32, azimuth_width: 50}
