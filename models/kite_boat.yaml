# A soft kite tows an 8 m boat of 3 t across a current, and a helmsman steers for two marks.
include: soft_kite

environment:
  wind: {speed: 8, from: 270, height: 6, profile: power}
  sea: {current: [0, -0.3, 0]}

bodies:
  - name: boat  # forward, left and up from its centre of mass, which is on the waterline
    pos: [-1, 0, -200.5]
    mass: 3000
    inertia: [2500, 12000, 13000]
    hull:
      size: [8, 3, 1.2]
      centroid: [0, 0, 0.35]
      volume: 14
      drag: [0.5, 1, 1]
      linear_drag: [0.02, 0.1, 2]
      spin_drag: [30, 300, 60]
    plates:
      - {name: keel,   pos: [0.2, 0, -0.8], area: 2,   normal: [0, 1, 0], lift_slope: 3.5}
      - {name: rudder, pos: [-3.7, 0, -0.7], area: 0.6, normal: [0, 1, 0], lift_slope: 3.5,
         axis: [0, 0, 1], range: [-35, 35], rate: 30}

points:
  - {name: ground, type: BODY_STATIC, body: boat}

transforms:
  - {name: launch, base_pos: [1, 0, 0.5]}

plugins:
  - {name: helm, plugin: helmsman, settings: {waypoints: [[300, 120, 0], [650, 0, 0]]}}

run: {duration: 400}  # at most: the run ends with the mission
