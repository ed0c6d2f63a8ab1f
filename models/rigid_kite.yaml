# A rigid flying wing of 8 m span. A control unit below it steers by banking it on three lines.
# CAD axes: x towards the tail, y along the span, z up, with the control unit at the origin.
environment:
  wind: {speed: 8, from: 270, height: 6, profile: power}

materials:
  - {name: dyneema, diameter_mm: 7, youngs_modulus: 55 GPa, density: 724, damping_per_stiffness: 0.002,
     tensile_strength: 1.2 GPa}

points:
  - {name: nose,  pos_cad: [-1.32,  0.0, 9.00], wing: kite}
  - {name: right, pos_cad: [ 0.48,  3.1, 8.48], wing: kite}
  - {name: left,  pos_cad: [ 0.48, -3.1, 8.48], wing: kite}
  - {name: kcu, pos_cad: [0, 0, 0], extra_mass: 4, area: 0.05, drag_coeff: 0.8}
  - {name: ground, pos_cad: [0, 0, -250], type: STATIC}

segments:  # without an l0, each is as long as it is drawn
  - {name: nose_line,  point_i: kcu, point_j: nose,  material: dyneema}
  - {name: right_line, point_i: kcu, point_j: right, material: dyneema}
  - {name: left_line,  point_i: kcu, point_j: left,  material: dyneema}

tethers:
  - {name: main, start_point: ground, end_point: kcu, length: 250, n_segments: 6,
     material: dyneema, diameter_mm: 9}

winches:
  - {name: winch, tethers: [main], mode: speed, speed: 0, max_acceleration: 2}

wings:
  - name: kite
    dynamics_type: RIGID_DYNAMICS
    mass: 10.5
    com: [-0.42, 0, 8.66]
    inertia: [43, 6, 46, 0, 1.1, 0]  # xx, yy, zz, xy, xz, yz about the centre of mass
    principal_frame_method: Y_ROTATION
    aero:
      airfoil: {file: ../data/rigid_wing_section.csv}
      panels: 24
      spacing: split
      mirror: true
      sections:  # washed out for stability in pitch; the tips turn down and act as fins
        - {le: [-1.32, 0.0, 9.00], te: [0.78, 0.00, 9.00]}
        - {le: [-1.01, 2.2, 8.78], te: [0.67, 2.20, 8.82]}
        - {le: [-0.79, 3.8, 8.25], te: [0.47, 3.80, 8.32]}
        - {le: [-0.21, 4.1, 6.80], te: [0.84, 4.07, 6.80]}

transforms:
  - {name: launch, wing: kite, elevation: 75, azimuth: 0, heading: 0,
     base_point: ground, base_pos: [0, 0, 0]}

actuators:  # a segment's rest length grows by gain * value, in metres
  - name: steering
    range: [-1, 1]
    rate_limit: 1.5
    segments: {right_line: {gain: 0.35}, left_line: {gain: -0.35}}
  - name: depower
    range: [0, 1]
    rate_limit: 0.2
    segments: {nose_line: {gain: -0.25}}

control: {mode: figure_eight, steering: steering, elevation: 32, azimuth_width: 50}
