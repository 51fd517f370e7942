types:
  ship: {names: [Aurora, Vega, Northern Star, Sea Queen, Kestrel, Marie Louise, Titan II, Osprey, Valparaiso, blue marlin, MV 204], unnamed: 20, also: [vessel, boat]}
  cargo ship: {of: ship, also: [freighter, cargo vessel]}
  ferry: {of: ship, also: [ferry boat]}
  port: {names: [Oslo, Bergen, Rotterdam, Port Said, Valparaiso, Kobe, Gdansk, Durban], also: [harbour, seaport]}
  person: {names: [Ingrid Dahl, Tom Reyes, Mei Lin, Anders Holm, Kofi Mensah, Olga Petrova], unnamed: 6, also: [human, individual]}
  cargo: {names: [timber, coal, grain, crude oil, cars, bananas], also: [goods, commodity]}
relations:
  docks at: {from: ship, to: port, most: 3, also: [calls at, port of call]}
  owner: {from: ship, to: person, optional: yes, also: [owned by, proprietor]}
  commands: {from: person, to: ship, optional: yes, also: [captain of, is master of]}
  carries: {from: ship, to: cargo, most: 3, also: [transports, load]}
  replaced: {from: ship, to: ship, optional: yes, also: [successor of, took over from]}
  tonnage: {from: ship, number: [200, 90000], also: [weight, gross tons]}
  length: {from: ship, number: [20, 400], also: [overall length, length in metres]}
  number of crew: {from: ship, number: [3, 90], also: [crew size, crew]}
  depth: {from: port, number: [5.0, 30.0], also: [water depth]}
  age: {from: person, number: [25, 80], also: [age in years]}
  launched: {from: ship, year: [1960, 2020], also: [launch year, year built]}
  last inspection: {from: [ship, port], date: [2021-01-01, 2021-12-31], also: [inspection date, inspected on]}
  departure time: {from: ship, number: [0, 23], also: [sails at, hour of departure]}
  flag: {from: ship, text: [Norway, Panama, Liberia, Malta], also: [flag state, country of registration]}
