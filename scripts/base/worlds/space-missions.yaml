types:
  mission: {names: [Aurora 3, Kestrel, Deep Reach, LUNA-X, Pathlight 2, Odyssey Mission, Halcyon, ember 9, Titan], unnamed: 16, also: [spaceflight, expedition]}
  failed mission: {of: mission, also: [was unsuccessful, failed]}
  privately funded: {of: mission, also: [commercial mission, is commercial]}
  astronaut: {names: [Ines Duarte, Kofi Mensah, Lena Orlova, Ray Holt, Chen Yu, Maya Singh], unnamed: 8, also: [spacefarer, space traveller]}
  rocket: {names: [Thor IV, Condor Heavy, Vega, KZ-11, Skylance], unnamed: 3, also: [launcher, launch vehicle]}
  reusable: {of: rocket, also: [reusable rocket, can be reflown]}
  agency: {names: [NASA, ESA, JAXA, ISRO], also: [space agency, organisation]}
  celestial body: {names: [Mars, Moon, Venus, Europa, Titan, Ceres], also: [world, object in space]}
relations:
  destination: {from: mission, to: celestial body, most: 2, also: [bound for, target]}
  launched on: {from: mission, to: rocket, also: [carried by, carrier rocket]}
  crew: {from: mission, to: astronaut, most: 4, also: [flown by, crew member]}
  commander: {from: mission, to: astronaut, optional: yes, also: [led by, commanded by]}
  belongs to: {from: [mission, astronaut, rocket], to: agency, also: [affiliation, parent agency]}
  resupplied: {from: mission, to: mission, most: 2, also: [brought cargo to, restocked]}
  launch date: {from: mission, date: [1995-01-01, 2018-12-31], also: [lifted off on, start date]}
  end date: {from: mission, date: [2019-01-01, 2026-12-31], optional: yes, also: [ended on, active until]}
  cost: {from: [mission, rocket], number: [20, 4000], also: [price in millions, budget]}
  mass: {from: [mission, rocket], number: [1, 2800], also: [weight, tonnes]}
  height: {from: rocket, number: [18, 120], also: [metres tall, stack height]}
  payload capacity: {from: rocket, number: [1, 140], also: [maximum load, lifts up to]}
  number of spacewalks: {from: astronaut, number: [0, 12], also: [spacewalk count, EVAs]}
  date of birth: {from: astronaut, date: [1950-01-01, 1985-12-31], also: [born, birthday]}
