types:
  ride: {names: [Thunder Run, Sky Drop 90, Teacups, Ghost Ride, the kraken, Log Jam, Comet, Wild Mouse], unnamed: 18, also: [attraction, amusement]}
  water ride: {of: ride, also: [gets you wet, wet attraction]}
  goes upside down: {of: ride, also: [inverting ride, has inversions]}
  zone: {names: [Pirate Cove, Frontier Town, Space Port, Kiddie Zone, Comet], also: [themed area, land]}
  eatery: {names: [Burger Barn, Sugar Shack, Cafe 66, Galley], unnamed: 6, also: [food outlet, restaurant]}
  operator: {names: [Jo Banks, Milan Horak, Tess Obi, Raul Vega], unnamed: 7, also: [ride attendant, crew member]}
  builder: {names: [Steelfun, Vortex Works, Alpina, Maki], also: [manufacturer, construction firm]}
relations:
  located in: {from: [ride, eatery], to: zone, also: [in, part of]}
  run by: {from: ride, to: operator, most: 3, also: [staffed by, operated by]}
  built by: {from: ride, to: builder, also: [maker, constructed by]}
  trained: {from: operator, to: operator, most: 2, also: [coached, trainer of]}
  height: {from: ride, number: [2, 120], also: [metres tall, structure height]}
  minimum rider height: {from: ride, number: [80, 145], also: [height requirement, must be this tall]}
  speed: {from: ride, number: [5, 170], also: [top speed, km per hour]}
  wait: {from: ride, number: [0, 120], also: [queue time, minutes in line]}
  number of cars: {from: ride, number: [1, 30], also: [car count, vehicles]}
  opens at: {from: [ride, eatery], number: [7, 13], also: [opening hour, open from]}
  closes at: {from: [ride, eatery], number: [16, 23], also: [closing hour, open until]}
  year built: {from: ride, year: [1965, 2024], also: [erected in, construction year]}
  serves: {from: eatery, text: [pizza, ice cream, burgers, noodles, coffee], most: 3, also: [menu item, sells]}
  hourly wage: {from: operator, number: [10, 28], also: [pay, earns per hour]}
