types:
  ship: {names: [Aurora, Vega, Northern Star, Sea Queen, Kestrel, Marie Louise, Titan II, Osprey], unnamed: 20, also: [vessel, boat]}
  cargo ship: {of: ship, also: [freighter]}
  port: {names: [Oslo, Bergen, Rotterdam, Port Said, Valparaiso, Kobe], also: [harbour]}
  person: {names: [Ingrid Dahl, Tom Reyes, Mei Lin, Anders Holm], unnamed: 6}
relations:
  docks at: {from: ship, to: port, most: 3, also: [calls at, port of call]}
  owner: {from: ship, to: person, optional: yes, also: [owned by]}
  sister ship: {from: ship, to: ship, most: 2, symmetric: yes}
  tonnage: {from: ship, number: [200, 90000], also: [weight]}
  depth: {from: port, number: [5.0, 30.0], also: [water depth]}
  age: {from: person, number: [25, 80]}
  launched: {from: ship, year: [1960, 2020], also: [launch year, year built]}
  last inspection: {from: [ship, port], date: [2021-01-01, 2021-12-31], also: [inspection date]}
  flag: {from: ship, text: [Norway, Panama, Liberia, Malta]}
