format: 1
variables: {breeze: 9}
environment:
  wind: {speed: breeze, profile: power, turbulence: {intensity: 0.05, seed: 2}}
  planet: {latitude: 52, longitude: 4, date: "2027-01-04T12:00"}
design:
  area: 20
  aspect_ratio: 4
  ribs: 5
  airfoil: {type: breukels_regression, t: 0.1, kappa: 0.08}
  tether: {length: 200}
winches:
  - {name: winch, max_force: 6 kN, max_speed: 8, max_acceleration: 8}
control: {mode: pumping, min_length: 200, max_length: 300}
bodies:
  - name: drone
    pos: [-50, 0, 0.1]
    mass: 1.2
    inertia: [0.01, 0.01, 0.02]
    hull: {size: [0.3, 0.3, 0.2], drag: 1}
    battery: {capacity: 20 W h}
    thrusters:
      - &rotor {name: front, pos: [0.2, 0, 0], direction: [0, 0, 1], diameter: 0.25, pitch: 0.1, max_rpm: 9000}
      - {<<: *rotor, name: rear, pos: [-0.2, 0, 0]}
      - {<<: *rotor, name: left, pos: [0, 0.2, 0], hand: left}
      - {<<: *rotor, name: right, pos: [0, -0.2, 0], hand: left}
  - {name: vane, mass: 1, com: [-60, 0, 4], inertia: [0.1, 0.1, 0.1]}
joints:
  - {name: hinge, type: pin, child: vane, pos_cad: [-60, 0, 5], axis: [0, 1, 0], q: 0.3}
sensors:
  - {name: gyro, type: gyroscope, body: drone, rate: 50, noise: 0.02, bias_walk: 0.001}
plugins:
  - {name: pilot, plugin: multirotor, settings: {waypoints: [[-50, 0, 20], [-50, 30, 20]]}}
