types:
  island: {names: [Skarra, Little Holm, Vey, Tormsay, Gull Rock, Isle of Mora, Orrin, Hesk], unnamed: 12, also: [isle]}
  volcanic island: {of: island, also: [is volcanic, volcano isle]}
  village: {names: [Northwick, Sandvoe, Kirkhaven, Orrin, Pebble End, St Bride, Aith], unnamed: 30, also: [settlement, hamlet]}
  ferry: {names: [Puffin, MV Solan, line 4, Morning Tide, F12, Selkie], unnamed: 20, also: [ferry service, boat]}
  car ferry: {of: ferry, also: [carries vehicles, vehicle ferry]}
  bird: {names: [gannet, Puffin, arctic tern, skua, fulmar], also: [bird species, seabird]}
relations:
  lies on: {from: village, to: island, also: [situated on, located on]}
  departs from: {from: ferry, to: village, also: [origin, leaves from]}
  sails to: {from: ferry, to: village, most: 3, also: [destination, goes to]}
  nests on: {from: bird, to: island, most: 9, also: [breeds on, nesting site]}
  administered from: {from: island, to: island, optional: yes, also: [governed from, dependency of]}
  bridge to: {from: island, to: island, most: 2, symmetric: yes, also: [linked by bridge with, bridged to]}
  population: {from: [island, village], number: [5, 6000], also: [number of inhabitants, residents]}
  area: {from: island, number: [0.5, 300.0], also: [land area, square km]}
  elevation: {from: island, number: [4, 1200], also: [height above sea level, altitude]}
  settled: {from: village, year: [1500, 1950], also: [year of settlement, founded in]}
  departure hour: {from: ferry, number: [5, 23], also: [leaves at, sailing time]}
  crossing time: {from: ferry, number: [10, 240], also: [duration, journey minutes]}
  fare: {from: ferry, number: [2, 60], also: [ticket price, cost]}
