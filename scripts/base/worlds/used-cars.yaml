types:
  car: {names: [Corsa 1.2, Golf GTI, Civic Sport, Focus Zetec, Panda Cross, Yaris Icon, Clio RS, Octavia Scout, MX-5, Leaf Tekna, lot 417, Phoenix], unnamed: 30, also: [vehicle, automobile]}
  electric car: {of: car, also: [EV, is electric]}
  convertible: {of: car, also: [cabriolet, soft top]}
  make: {names: [Toyota, Ford, Honda, Fiat, Renault, Skoda, Mazda, Nissan], also: [brand, manufacturer]}
  dealer: {names: [Hillside Motors, AutoBarn, Kemp and Sons, carz4u, Riverside Autos, Dunn Garage], unnamed: 3, also: [dealership, seller]}
  town: {names: [Leeds, Derby, Phoenix, Norwich, Bath], also: [city]}
  feature: {names: [sunroof, heated seats, tow bar, cruise control, parking camera, sat nav], also: [equipment, extra]}
relations:
  made by: {from: car, to: make, also: [car make, built by]}
  sells: {from: dealer, to: car, most: 7, also: [has in stock, offers]}
  located in: {from: dealer, to: town, also: [based in, location]}
  fitted with: {from: car, to: feature, most: 4, also: [has feature, equipped with]}
  subsidiary of: {from: dealer, to: dealer, optional: yes, also: [parent company, owned by]}
  price: {from: car, number: [900, 42000], also: [asking price, cost]}
  mileage: {from: car, number: [1000, 190000], also: [odometer reading, miles driven]}
  number of previous owners: {from: car, number: [1, 6], also: [owner count, former keepers]}
  model year: {from: car, year: [2002, 2023], also: [year of manufacture, year built]}
  listed on: {from: car, date: [2024-01-01, 2024-12-31], also: [date advertised, listing date]}
  colour: {from: car, text: [red, blue, silver, black, white], also: [paint, body colour]}
  gearbox: {from: car, text: [manual, automatic], also: [transmission]}
  rating: {from: dealer, number: [1.0, 5.0], also: [review score, stars]}
  closing hour: {from: dealer, number: [15, 21], also: [closes at, closing time]}
