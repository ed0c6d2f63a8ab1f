format: 1
time: {name: t}
tether_force: {name: pull, unit: kN}
reel_speed: {name: v, scale: -1}
reel_out: {name: phase, value: out}
