types:
  car: {names: [Fiesta 12, Corolla 7, Big Blue, Golf 31, zoe-4, Transit 2, Panda 88, Mercedes, Clio 5], unnamed: 12, also: [vehicle, hire car]}
  electric car: {of: car, also: [is electric, EV]}
  has a tow bar: {of: car, also: [tow bar fitted, towing vehicle]}
  branch: {names: [Airport North, Dock Street, Leeds Central, Kiosk 3, Harbour Branch, Westgate], also: [office, rental station]}
  open all night: {of: branch, also: [24-hour branch, never closes]}
  customer: {names: [Jo Hartley, Emeka Obi, Sofia Marin, Dan Kowalski, Mercedes, Lin Chau, Pete Ames], unnamed: 5, also: [client, renter]}
  maker: {names: [Ford, Toyota, Volkswagen, Renault, Fiat], also: [manufacturer, marque]}
  rental: {unnamed: 45, also: [hire, rental agreement]}
relations:
  made by: {from: car, to: maker, also: [make, built by]}
  registered at: {from: [car, customer], to: branch, also: [home branch, attached to]}
  replaced: {from: car, to: car, most: 2, also: [took over from, successor of]}
  gearbox: {from: car, text: [manual, automatic], also: [transmission]}
  daily rate: {from: car, number: [19, 190], also: [price per day, price]}
  mileage: {from: car, number: [500, 120000], also: [odometer reading, miles on the clock]}
  number of seats: {from: car, number: [2, 9], also: [seats, seating capacity]}
  date of birth: {from: customer, date: [1950-01-01, 2003-12-31], also: [born on, birth date]}
  driver: {from: rental, to: customer, also: [hired by, signed by]}
  car hired: {from: rental, to: car, also: [for vehicle, vehicle taken]}
  picked up: {from: rental, date: [2022-01-01, 2024-10-01], also: [start date, from]}
  returned: {from: rental, date: [2022-01-03, 2024-10-30], optional: yes, also: [end date, brought back on]}
  charge: {from: rental, number: [30, 2400], also: [amount billed, total cost]}
  distance driven: {from: rental, number: [10, 3000], also: [miles covered, trip distance]}
