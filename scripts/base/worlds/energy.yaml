types:
  power plant: {names: [Black Fen, Solaris 2, Highgate Dam, Windy Ridge, unit 7, Carrow B, Eastmoor, Lakeview], unnamed: 35, also: [power station, generating facility]}
  offshore plant: {of: power plant, also: [is offshore, station at sea]}
  mothballed plant: {of: power plant, also: [is mothballed, idle station]}
  grid: {names: [NorthNet, Coastal Grid, G400, Interlink, Metro Ring], unnamed: 4, also: [network, transmission system]}
  region: {names: [Eastmoor, Valdera, Upper Tarn, Kestland, South Cape, Brenn], unnamed: 6, also: [province, district]}
  operator: {names: [Voltis, GreenArc, Helix Power, E9 Energy], unnamed: 4, also: [utility, energy company]}
  fuel: {names: [coal, gas, wind, solar, hydro, nuclear], also: [energy source]}
relations:
  located in: {from: [power plant, operator], to: region, also: [situated in, based in]}
  feeds: {from: power plant, to: grid, most: 2, also: [supplies power to, connected to]}
  serves: {from: grid, to: region, most: 4, also: [covers, delivers to]}
  operated by: {from: [power plant, grid], to: operator, optional: yes, also: [run by, managed by]}
  powered by: {from: power plant, to: fuel, most: 2, also: [runs on, uses]}
  exports to: {from: region, to: region, most: 3, also: [sells electricity to, sends power to]}
  capacity: {from: power plant, number: [5, 3000], also: [rated megawatts, maximum power]}
  output: {from: power plant, number: [1, 2500], also: [current generation, production]}
  emissions: {from: power plant, number: [0, 90000], also: [tonnes of CO2, carbon released]}
  commissioned: {from: power plant, year: [1955, 2024], also: [opening year, in service since]}
  inspected on: {from: power plant, date: [2024-01-01, 2024-12-31], also: [last inspection, safety check date]}
  voltage: {from: grid, number: [66, 765], also: [kilovolts, line voltage]}
  number of households: {from: region, number: [10000, 900000], also: [homes, household count]}
  peak hour: {from: region, number: [6, 22], also: [demand peaks at, time of peak demand]}
