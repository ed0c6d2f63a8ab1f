# A driven arm spins up and whirls a tethered wing from hanging below it to flying above it.
# Everything is drawn assembled, with the arm along +y. The wing flies towards -x, in still air.
materials:
  - {name: dyneema, diameter_mm: 1.5, youngs_modulus: 55 GPa, density: 724, damping_per_stiffness: 0.002}

bodies:
  - {name: arm, mass: 30, com: [0, 0.5, 7], inertia: [40, 0.2, 40]}

joints:  # the input turntable.rate commands another speed
  - {name: turntable, type: pin, child: arm, pos_cad: [0, 0, 7], axis: [0, 0, 1],
     prescribed: true, udot: 0.15, final_u: 3, max_acceleration: 0.3}

shapes:
  - {name: mast, type: cylinder, size: [0.15, 7], pos_cad: [0, 0, 3.5]}
  - {name: boom, body: arm, type: box, size: [0.15, 4, 0.15], pos_cad: [0, 1, 7]}

points:
  - {name: arm_tip,  body: arm,   pos_cad: [0, 3, 7]}
  - {name: wing_tip, wing: glider, pos_cad: [-0.02, 7, 7]}  # a little ahead of the centre of mass

tethers:
  - {name: line, start_point: arm_tip, end_point: wing_tip, n_segments: 3, material: dyneema}

wings:
  - name: glider
    dynamics_type: RIGID_DYNAMICS
    mass: 3
    com: [0, 8, 7]
    inertia: [0.5, 0.15, 0.65]
    aero:
      airfoil: {file: ../data/rigid_wing_section.csv}
      panels: 12
      sections:
        - {le: [-0.04, 9, 7], te: [0.24, 9, 7]}
        - {le: [-0.04, 7, 7], te: [0.24, 7, 7]}
      surfaces:
        - name: tail
          airfoil: flat_plate
          panels: 4
          sections:
            - {le: [0.8, 8.3, 7.1], te: [0.96, 8.3, 7.14]}
            - {le: [0.8, 7.7, 7.1], te: [0.96, 7.7, 7.14]}
        - name: fin
          airfoil: flat_plate
          panels: 3
          sections:
            - {le: [0.8, 8, 7.15], te: [0.96, 8, 7.15]}
            - {le: [0.8, 8, 7.45], te: [0.96, 8, 7.45]}

transforms:  # at rest it hangs by its tip
  - {name: hanging, wing: glider, base_point: arm_tip, elevation: -89, azimuth: -90, heading: -90}
