# A 2 kg airplane that is thrown by a launcher, flies a circuit in wind by its sensors, and lands.
environment:
  planet: {latitude: 52, longitude: 4.4}  # for the compass
  wind:
    speed: 4
    from: 80
    profile: log
    roughness: 0.03
    turbulence: {intensity: 0.15, time_constant: 5, seed: 1}

bodies:
  - name: airplane  # x forward, y left, z up, from the centre of mass
    pos: [0, 0, 1.2]
    Q_b_to_w: [0.9945, 0, -0.1045, 0]  # facing east, 12 degrees nose up
    mass: 2
    inertia: [0.16, 0.12, 0.27]
    hull: {size: [0.9, 0.4, 0.14], areas: [0.02, 0.08, 0.08], drag: [0.5, 1, 1], friction: 0.4}
    thrusters:
      - {name: propeller, pos: [0.35, 0, 0], diameter: 0.28, pitch: 0.16, max_rpm: 9000,
         efficiency: 0.75}
    plates:  # a span of 1.6 m, with 4 degrees of dihedral
      - {name: left_wing, pos: [0, 0.4, 0.05], normal: [0, -0.07, 1], area: 0.18, lift_slope: 4.8}
      - {name: right_wing, pos: [0, -0.4, 0.05], normal: [0, 0.07, 1], area: 0.18, lift_slope: 4.8}
      - {name: left_aileron, pos: [-0.05, 0.65, 0.07], area: 0.025, lift_slope: 4,
         range: [-25, 25]}
      - {name: right_aileron, pos: [-0.05, -0.65, 0.07], area: 0.025, lift_slope: 4,
         range: [-25, 25]}
      - {name: elevator, pos: [-0.7, 0, 0], area: 0.06, lift_slope: 3.5, range: [-20, 20]}
      - {name: rudder, pos: [-0.7, 0, 0.1], normal: [0, 1, 0], axis: [0, 0, 1], area: 0.035,
         lift_slope: 3, range: [-20, 20]}
    battery: {capacity: 50 W h, base_power: 6}
    launcher: {time: 1, duration: 0.25, force: 110}

sensors:
  - {name: gyro, type: gyroscope, body: airplane, rate: 200, noise: 0.15,
     bias: [0.3, -0.2, 0.1], bias_walk: 0.01}
  - {name: accelerometer, type: accelerometer, body: airplane, rate: 200, noise: 0.1,
     bias: [0.05, -0.03, 0.08]}
  - {name: compass, type: magnetometer, body: airplane, rate: 10, noise: 2e-7}
  - {name: pitot, type: pitot, body: airplane, pos: [0.1, 0.3, 0.05], rate: 25, noise: 2}
  - {name: barometer, type: barometer, body: airplane, rate: 10, noise: 2, bias: 40}
  - {name: gps, type: gps, body: airplane, rate: 5, noise: [0.3, 0.05],
     bias_walk: [0.05, 0], bias_time_constant: 60}

plugins:
  - name: pilot
    plugin: airplane
    settings:
      navigation: sensors
      speed: 16  # through the air
      waypoints: [[250, 0, 40], [250, 200, 40], [-300, 200, 40], [-300, 0, 25]]
      finish: land
      runway: [-30, 0]

run: {duration: 180}  # at most: the run ends with the mission
