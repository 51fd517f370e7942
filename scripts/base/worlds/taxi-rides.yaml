types:
  driver: {names: [Ali Demir, Rosa Quinn, Stan Kowal, Femi Ojo, Lucy Tran, Victoria], unnamed: 8, also: [cabbie, taxi driver]}
  works nights: {of: driver, also: [night driver, on night shift]}
  cab: {names: [Cab 14, TX 902, old betsy, Yellow One, K77], unnamed: 9, also: [taxi, vehicle]}
  electric cab: {of: cab, also: [is electric, battery-powered taxi]}
  passenger: {names: [Neil Ford, Asha Kumar, Bruno Silva, Kate Lowe], unnamed: 8, also: [customer, rider]}
  district: {names: [Airport, Old Town, Docklands, Zone 4, Hillside, Victoria], also: [neighbourhood, area]}
  trip: {unnamed: 70, also: [ride, journey]}
relations:
  drives: {from: driver, to: cab, most: 2, also: [assigned vehicle, operates]}
  recruited: {from: driver, to: driver, most: 2, also: [brought in, referred]}
  lives in: {from: [driver, passenger], to: district, also: [home, resident of]}
  rating: {from: [driver, passenger], number: [2.0, 5.0], also: [stars, review score]}
  licensed since: {from: driver, year: [1985, 2023], also: [licence year, got licence in]}
  number of seats: {from: cab, number: [3, 8], also: [capacity, seats]}
  mileage: {from: cab, number: [2000, 400000], also: [odometer, kilometres on the clock]}
  driven by: {from: trip, to: driver, also: [chauffeur, served by]}
  booked by: {from: trip, to: passenger, also: [taken by, traveller]}
  from: {from: trip, to: district, also: [pickup, origin]}
  to: {from: trip, to: district, also: [drop-off, destination]}
  fare: {from: trip, number: [4, 120], also: [price, amount charged]}
  distance: {from: trip, number: [0.5, 60.0], also: [length in km, kilometres travelled]}
  pickup hour: {from: trip, number: [0, 23], also: [started at, departure time]}
