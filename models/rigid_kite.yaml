# A swept, rigid flying wing of 8 m span. A control unit below it steers by banking it on three lines.
# CAD axes: x towards the tail, y along the span, z up, with the control unit at the origin.
environment:
  wind: {speed: 8, from: 270, height: 6, profile: power}

materials:
  - {name: dyneema, diameter_mm: 4, youngs_modulus: 55 GPa, density: 724, damping_per_stiffness: 0.002}

points:
  - {name: nose,  pos_cad: [-1.35,  0.0, 5.0], wing: kite}
  - {name: right, pos_cad: [ 0.40,  2.2, 4.8], wing: kite}
  - {name: left,  pos_cad: [ 0.40, -2.2, 4.8], wing: kite}
  - {name: kcu, pos_cad: [0, 0, 0], extra_mass: 4, area: 0.05, drag_coeff: 0.8}
  - {name: ground, pos_cad: [0, 0, -250], type: STATIC}

segments:  # without an l0, each is as long as it is drawn
  - {name: nose_line,  point_i: kcu, point_j: nose,  material: dyneema}
  - {name: right_line, point_i: kcu, point_j: right, material: dyneema}
  - {name: left_line,  point_i: kcu, point_j: left,  material: dyneema}

tethers:
  - {name: main, start_point: ground, end_point: kcu, length: 250, n_segments: 6,
     material: dyneema, diameter_mm: 7}

winches:
  - {name: winch, tethers: [main], mode: speed, speed: 0, max_acceleration: 2}

wings:
  - name: kite
    dynamics_type: RIGID_DYNAMICS
    mass: 14
    com: [-0.4, 0, 4.85]
    inertia: [58, 5.5, 62, 0, 0.7, 0]  # xx, yy, zz, xy, xz, yz about the centre of mass
    principal_frame_method: Y_ROTATION
    aero:
      airfoil: {file: ../data/rigid_wing_section.csv}
      panels: 24
      spacing: split
      mirror: true
      sections:  # washed out for stability in pitch; the tips turn down and act as fins
        - {le: [-1.35, 0.0, 5.00], te: [0.25, 0.0, 5.00]}
        - {le: [-0.65, 2.2, 4.80], te: [0.55, 2.2, 4.85]}
        - {le: [-0.10, 3.8, 4.60], te: [0.80, 3.8, 4.69]}
        - {le: [ 0.40, 4.0, 3.70], te: [1.05, 4.0, 3.70]}

transforms:
  - {name: launch, wing: kite, elevation: 78, azimuth: 0, heading: 0,
     base_point: ground, base_pos: [0, 0, 0]}

actuators:  # a segment's rest length grows by gain * value, in metres
  - name: steering
    range: [-1, 1]
    rate_limit: 1
    segments: {right_line: {gain: 0.5}, left_line: {gain: -0.5}}
  - name: depower
    range: [0, 1]
    rate_limit: 0.2
    segments: {nose_line: {gain: -0.15}}

control: {mode: figure_eight, steering: steering, elevation: 32, azimuth_width: 50}
