types:
  train: {names: [Highland Chief, Coastal Flyer, IC 204, Night Owl, Silver Arrow, RE7, the Mercian, Red Kite], unnamed: 18, also: [service, train service]}
  sleeper train: {of: train, also: [sleeper, night train]}
  express: {of: train, also: [express train, is express]}
  station: {names: [Ashford, Kingsbridge, Millbrook, Central, Eastgate, Port Ellen, Thornby, St Agnes], unnamed: 4, also: [railway station, stop]}
  step-free station: {of: station, also: [accessible station, is step free]}
  operator: {names: [Northrail, GreenLine, TransVale, Red Kite, metro one], also: [train company, rail company]}
  amenity: {names: [wifi, dining car, bike rack, toilets, power sockets], also: [facility, feature]}
relations:
  from: {from: train, to: station, also: [departs from, origin]}
  to: {from: train, to: station, also: [destination, terminates at]}
  stops at: {from: train, to: station, most: 4, also: [calls at, intermediate stop]}
  run by: {from: [train, station], to: operator, also: [operated by, managed by]}
  offers: {from: [train, station], to: amenity, most: 3, also: [equipped with, has facility]}
  subsidiary of: {from: operator, to: operator, optional: yes, also: [parent company, owned by]}
  departure hour: {from: train, number: [0, 23], also: [leaves at, departure time]}
  arrival hour: {from: train, number: [0, 23], also: [arrives at, arrival time]}
  journey time: {from: train, number: [1, 14], also: [duration in hours, travel time]}
  fare: {from: train, number: [4, 180], also: [ticket price, cost]}
  top speed: {from: train, number: [80, 320], also: [maximum speed, speed]}
  number of platforms: {from: station, number: [1, 18], also: [platforms, platform count]}
  opened: {from: station, year: [1840, 2015], also: [opening year, in use since]}
  travel date: {from: train, date: [2024-01-01, 2024-12-31], also: [runs on, date]}
