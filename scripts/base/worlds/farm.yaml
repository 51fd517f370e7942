types:
  animal: {names: [Daisy, Bramble, Big Tom, Clover, ewe 47, Pepper, Duchess, Nutmeg], unnamed: 40, also: [livestock, farm animal]}
  cow: {of: animal, also: [cattle]}
  vaccinated animal: {of: animal, also: [is vaccinated, immunised]}
  field: {names: [Long Acre, Top Meadow, Brookside, North 3, Stony Piece, Home Paddock], unnamed: 10, also: [plot, parcel of land]}
  organic field: {of: field, also: [certified organic, organic plot]}
  crop: {names: [wheat, barley, Clover, maize, potato, oats], also: [cultivated plant]}
  worker: {names: [Joe Hardy, Marta Kos, Will Penn, Aoife Ryan], unnamed: 5, also: [farmhand, labourer]}
relations:
  grazes in: {from: animal, to: field, optional: yes, also: [kept in, pasture]}
  mother: {from: animal, to: animal, optional: yes, also: [dam, born to]}
  looks after: {from: worker, to: [animal, field], most: 9, also: [responsible for, tends]}
  planted with: {from: field, to: crop, most: 3, also: [grows, sown with]}
  next to: {from: field, to: field, most: 2, symmetric: yes, also: [borders, adjacent to]}
  weight: {from: animal, number: [20, 900], also: [body mass, weight in kg]}
  born: {from: animal, year: [2010, 2024], also: [birth year, year of birth]}
  area: {from: field, number: [0.5, 40.0], also: [hectares, size]}
  soil: {from: field, text: [clay, sand, loam, peat, chalk], also: [soil type, ground]}
  last ploughed: {from: field, date: [2024-01-01, 2024-12-31], also: [ploughing date, ploughed on]}
  hourly wage: {from: worker, number: [10, 28], also: [pay rate, pay per hour]}
  feeding hour: {from: animal, number: [5, 19], also: [fed at, feeding time]}
