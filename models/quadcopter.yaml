# A 1.4 kg quadcopter that takes off, flies a square in gusty wind by its sensors, and lands.
environment:
  planet: {latitude: 52, longitude: 4.4}  # for the compass
  wind:
    speed: 5
    from: 250
    profile: log
    roughness: 0.03
    turbulence: {intensity: 0.2, time_constant: 4, seed: 1}
    gusts: [{start: 18, duration: 4, speed: 4}]

bodies:
  - name: quadcopter  # x forward, y left, z up
    pos: [0, 0, 0.1]
    mass: 1.4
    inertia: [0.018, 0.018, 0.032]
    hull: {size: [0.3, 0.3, 0.2], areas: [0.03, 0.03, 0.06], drag: 1, linear_drag: [3, 3, 0]}
    thrusters:
      - &rotor {name: front_left, pos: [0.16, 0.16, 0.04], hand: left, direction: [0, 0, 1],
                diameter: 0.254, pitch: 0.085, max_rpm: 9000, efficiency: 0.75}
      - {<<: *rotor, name: front_right, pos: [0.16, -0.16, 0.04], hand: right}
      - {<<: *rotor, name: rear_right, pos: [-0.16, -0.16, 0.04], hand: left}
      - {<<: *rotor, name: rear_left, pos: [-0.16, 0.16, 0.04], hand: right}
    battery: {capacity: 60 W h, base_power: 8}

sensors:
  - {name: gyro, type: gyroscope, body: quadcopter, rate: 200, noise: 0.15,
     bias: [0.3, -0.2, 0.1], bias_walk: 0.01}
  - {name: accelerometer, type: accelerometer, body: quadcopter, rate: 200, noise: 0.1,
     bias: [0.05, -0.03, 0.08]}
  - {name: compass, type: magnetometer, body: quadcopter, rate: 10, noise: 2e-7}
  - {name: barometer, type: barometer, body: quadcopter, rate: 10, noise: 2, bias: 40}
  - {name: gps, type: gps, body: quadcopter, pos: [-0.05, 0, 0.1], rate: 5, noise: [0.3, 0.05],
     bias_walk: [0.05, 0], bias_time_constant: 60}

plugins:
  - name: pilot
    plugin: multirotor
    settings:
      navigation: sensors
      speed: 5
      waypoints: [[0, 0, 10], [30, 0, 10], [30, 30, 15], [0, 30, 15], [0, 0, 6]]
      finish: land

run: {duration: 120}  # at most: the run ends with the mission
