types:
  flight: {names: [NW204, NW17, SK 880, BX451, QT9, LM 3302, ZP61, night hopper, AV730, KD118], unnamed: 30, also: [service, scheduled flight]}
  cancelled flight: {of: flight, also: [is cancelled, cancelled]}
  airport: {names: [Lisbon, Dublin, Vienna, Nairobi, Lima, Osaka, Calgary, Tallinn], also: [airfield, aerodrome]}
  airline: {names: [Northwind, SkyKite, Blue Express, Condor Atlantic, jetlo, Meridian], also: [carrier, air company]}
  aircraft: {names: [A320, Boeing 737, Dash 8, E190, ATR 72, Meridian], unnamed: 3, also: [plane, airplane]}
  pilot: {names: [Hana Novak, Luis Ortega, Priya Nair, Sam Whitlock, Olu Bankole, Greta Lind], unnamed: 6, also: [aviator, flyer]}
relations:
  departs from: {from: flight, to: airport, also: [origin, leaves from]}
  destination: {from: flight, to: airport, also: [arrives in, flies to]}
  operates: {from: airline, to: flight, most: 9, also: [runs, operator of]}
  equipment: {from: flight, to: aircraft, also: [aircraft used, flown with]}
  crewed by: {from: flight, to: pilot, most: 2, also: [flown by, cockpit crew]}
  base: {from: [airline, pilot], to: airport, also: [based at, home airport]}
  trained by: {from: pilot, to: pilot, optional: yes, also: [instructor, taught by]}
  departure hour: {from: flight, number: [0, 23], also: [takes off at, departure time]}
  arrival hour: {from: flight, number: [0, 23], also: [lands at, arrival time]}
  duration: {from: flight, number: [1, 14], also: [hours in the air, flight length]}
  fare: {from: flight, number: [39, 1400], also: [ticket price, cost]}
  date: {from: flight, date: [2023-01-01, 2023-12-31], also: [day of travel, scheduled for]}
  number of seats: {from: aircraft, number: [50, 320], also: [seating capacity, seats]}
  founded: {from: airline, year: [1930, 2018], also: [year established, inception]}
