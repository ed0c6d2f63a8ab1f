# A 37 kg submarine that dives, surveys at two depths across a current and surfaces.
environment:
  planet: {latitude: 54, longitude: 4}  # for the compass
  sea: {current: [0.1, 0.4, 0], depth: 30}

bodies:
  - name: submarine  # x forward, y left, z up, from the centre of mass
    pos: [0, 0, -0.098]
    mass: 36.6  # 0.3 kg less than the water that it displaces
    inertia: [0.17, 6.5, 6.5]
    hull: {size: [1.6, 0.17, 0.17], centroid: [0, 0, 0.015], volume: 0.036,
           drag: [0.2, 1, 1], linear_drag: [0, 0.1, 0.1], spin_drag: [0.0003, 0.008, 0.008]}
    thrusters:
      - {name: propeller, pos: [-0.85, 0, 0], diameter: 0.14, pitch: 0.1, max_rpm: 2000,
         min_rpm: -2000, rpm_rate: 2000, efficiency: 0.6}
    plates:
      - &plane {name: left_plane, pos: [-0.7, 0.12, 0], area: 0.008, lift_slope: 3,
                range: [-25, 25], rate: 60}
      - {<<: *plane, name: right_plane, pos: [-0.7, -0.12, 0]}
      - &rudder {<<: *plane, name: upper_rudder, pos: [-0.7, 0, 0.12], normal: [0, 1, 0],
                 axis: [0, 0, 1]}
      - {<<: *rudder, name: lower_rudder, pos: [-0.7, 0, -0.12]}
    battery: {capacity: 500 W h, base_power: 20}

sensors:
  - {name: gyro, type: gyroscope, body: submarine, rate: 50, noise: 0.02, bias_walk: 0.001}
  - {name: accelerometer, type: accelerometer, body: submarine, rate: 50, noise: 0.01}
  - {name: compass, type: magnetometer, body: submarine, rate: 5, noise: 1e-7}
  - {name: depth_gauge, type: barometer, body: submarine, rate: 5, noise: 100}
  - {name: log, type: pitot, body: submarine, pos: [0.8, 0, 0], rate: 5, noise: 15}

plugins:
  - name: pilot
    plugin: submarine
    settings:
      speed: 1.5  # through the water
      waypoints: [[50, 0, -10], [110, 0, -10], [110, 40, -15], [50, 40, -15]]
      finish: surface

run: {duration: 400, sample: 0.2}  # at most: the run ends with the mission
