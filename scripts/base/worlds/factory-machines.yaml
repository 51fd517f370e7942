types:
  machine: {names: [Press 7, Big Bertha, LX-200, lathe 3, Cutter B, Vulcan, Spindle King, Oven 12, Rotomat], unnamed: 18, also: [equipment, plant unit]}
  automated: {of: machine, also: [is automated, automatic machine]}
  out of order: {of: machine, also: [is broken, faulty machine]}
  hall: {names: [North Hall, Bay 4, Foundry, Paint Shop, Annex], also: [workshop, shop floor]}
  operator: {names: [Greta Voss, Ali Demir, Sean Pike, Lucia Mora, Bo Lindgren, Yuki Sato], unnamed: 6, also: [worker, machinist]}
  night worker: {of: operator, also: [works nights, night-shift operator]}
  manufacturer: {names: [Kessler, Norvik, Tanaka Works, Vulcan, Brandt], also: [maker, machine builder]}
  part: {names: [gears, brackets, axles, hinges, valves, bolts], also: [component, product]}
relations:
  stationed in: {from: [machine, operator], to: hall, also: [location, assigned to]}
  made by: {from: machine, to: manufacturer, also: [built by, brand]}
  produces: {from: machine, to: part, most: 3, also: [output, turns out]}
  feeds: {from: machine, to: machine, most: 3, also: [supplies, passes work to]}
  operates: {from: operator, to: machine, most: 4, also: [runs, works on]}
  trained by: {from: operator, to: operator, optional: yes, also: [instructor, learned from]}
  power: {from: machine, number: [2, 400], also: [kilowatts, power rating]}
  mass: {from: machine, number: [0.3, 40.0], also: [weight, tonnes]}
  length: {from: [machine, hall], number: [2, 90], also: [metres long, overall length]}
  height: {from: [machine, hall], number: [1, 14], also: [metres high, overall height]}
  number of breakdowns: {from: machine, number: [0, 25], also: [failure count, breakdowns recorded]}
  installed: {from: machine, year: [1985, 2022], also: [in service from, year of installation]}
  warranty until: {from: machine, year: [2023, 2034], also: [guarantee ends, covered until]}
  shift start: {from: operator, number: [0, 23], also: [clocks in at, starting hour]}
