types:
  route: {names: [Route 5, X90, 14A, Airport Link, N3, city loop, Route 62, Coast Hopper], unnamed: 6, also: [line, bus route]}
  express route: {of: route, also: [is express, limited-stop line]}
  stop: {names: [Market Square, Hospital Gate, Elm Road, Pier 2, University, Northfield, last stop inn, Canal Bridge], unnamed: 10, also: [bus stop, halt]}
  sheltered stop: {of: stop, also: [has a shelter, covered stop]}
  bus: {names: [Bus 101, Bus 227, Old Bessie, EV-12, DD-40, Bus 350], unnamed: 14, also: [vehicle, coach]}
  double-decker: {of: bus, also: [has two decks, double-deck bus]}
  driver: {names: [Pat Nolan, Sunita Rao, Gus Meyer, Leila Amari, Tom Finch], unnamed: 6, also: [bus driver, operator]}
  depot: {names: [Northfield, Gasworks Lane, South Depot, Quayside], also: [garage, yard]}
relations:
  calls at: {from: route, to: stop, most: 6, also: [serves, stops at]}
  replaced: {from: route, to: route, most: 2, also: [superseded, successor of]}
  runs on: {from: bus, to: route, most: 2, also: [used on, allocated to]}
  drives: {from: driver, to: bus, most: 3, also: [driver of, operates]}
  based at: {from: [bus, driver], to: depot, also: [home depot, stationed at]}
  length: {from: route, number: [3, 60], also: [kilometres, distance]}
  journey time: {from: route, number: [12, 120], also: [minutes end to end, duration]}
  fare: {from: route, number: [1.0, 9.0], also: [ticket price, cost]}
  first departure: {from: route, number: [4, 11], also: [runs from, first bus at]}
  last departure: {from: route, number: [16, 23], also: [runs until, last bus at]}
  number of seats: {from: bus, number: [16, 90], also: [seating capacity, seats]}
  in service since: {from: bus, year: [1998, 2024], also: [year delivered, entered service]}
  fuel: {from: bus, text: [diesel, electric, hydrogen], also: [powered by, propulsion]}
  date of birth: {from: driver, date: [1960-01-01, 2002-12-31], also: [born, birthday]}
