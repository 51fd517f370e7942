types:
  station: {names: [Ben Arrow, Gull Point, WX-14, mill lane, Eagle Pass, Airport Station, Larkhill, Tower 3, Corran], unnamed: 12, also: [weather station, observing site]}
  coastal: {of: station, also: [coastal station, is by the sea]}
  unmanned: {of: station, also: [automatic station, has no staff]}
  county: {names: [Westmark, Corran, Highshire, Lowdale, Fenwick], also: [district, province]}
  instrument: {names: [barometer, anemometer, rain gauge, hygrometer, radar, ceilometer], also: [sensor, device]}
  technician: {names: [Iris Vance, Mo Farouk, Nils Ek, Carla Ruiz, Ben Tull], unnamed: 3, also: [engineer, field worker]}
  yearly summary: {unnamed: 60, also: [annual record, annual report]}
relations:
  in: {from: [station, technician], to: county, also: [situated in, located in]}
  fitted with: {from: station, to: instrument, most: 4, also: [equipment, has sensor]}
  maintains: {from: technician, to: station, most: 5, also: [services, responsible for]}
  relays to: {from: station, to: station, most: 2, also: [sends data to, uplink]}
  elevation: {from: station, number: [0, 2600], also: [altitude, metres above sea level]}
  mast height: {from: station, number: [2, 60], also: [tower height, mast metres]}
  opened: {from: station, year: [1880, 2018], also: [in operation since, year established]}
  reporting hour: {from: station, number: [0, 23], also: [transmits at, daily report time]}
  recorded at: {from: yearly summary, to: station, also: [reporting site, measured at]}
  year: {from: yearly summary, year: [2016, 2024], also: [for year, calendar year]}
  rainfall: {from: yearly summary, number: [200, 3200], also: [precipitation, millimetres of rain]}
  mean temperature: {from: yearly summary, number: [1.0, 19.0], also: [temperature, degrees Celsius]}
  number of frost days: {from: yearly summary, number: [0, 190], also: [days of frost, frost day count]}
  sunshine: {from: yearly summary, number: [800, 2800], also: [hours of sun, sun hours]}
