types:
  parcel: {names: [PX-1042, PX-2210, box 77, ZK9, Order 5531, blue crate, LT-308, Parcel 19], unnamed: 22, also: [package, shipment]}
  fragile: {of: parcel, also: [is fragile, breakable item]}
  needs a signature: {of: parcel, also: [signed-for parcel, signature required]}
  courier: {names: [Nico Ferri, Bea Walsh, Jamal Reed, Ewa Lis, Tom Oakes, Preston], unnamed: 3, also: [driver, delivery person]}
  bike courier: {of: courier, also: [rides a bicycle, cycle messenger]}
  customer: {names: [Acme Tools, Hilda Grey, Bookworm Ltd, Raj Patel, fern and co, Moira Dent], unnamed: 3, also: [client, account holder]}
  depot: {names: [East Hub, Depot 4, Canal Yard, Ringway, Northfield], also: [sorting centre, hub]}
  town: {names: [Preston, Derby, Whitby, Luton, Stroud], also: [city, locality]}
relations:
  sender: {from: parcel, to: customer, also: [sent by, posted by]}
  addressed to: {from: parcel, to: customer, also: [recipient, addressee]}
  carried by: {from: parcel, to: courier, optional: yes, also: [assigned driver, handled by]}
  passed through: {from: parcel, to: depot, most: 3, also: [scanned at, routed via]}
  based in: {from: [customer, courier, depot], to: town, also: [location, in]}
  forwards to: {from: depot, to: depot, most: 3, also: [sends freight on to, feeds]}
  service: {from: parcel, text: [express, standard, economy], also: [shipping class, delivery option]}
  weight: {from: parcel, number: [0.1, 30.0], also: [kilograms, mass]}
  length: {from: parcel, number: [10, 180], also: [longest side, centimetres]}
  postage: {from: parcel, number: [2, 80], also: [shipping cost, price]}
  dispatched: {from: parcel, date: [2024-01-01, 2024-06-20], also: [date posted, shipped on]}
  delivered: {from: parcel, date: [2024-01-03, 2024-06-30], optional: yes, also: [arrival date, received on]}
  shift start: {from: courier, number: [4, 20], also: [clocks on at, starting hour]}
  number of loading bays: {from: depot, number: [2, 40], also: [bays, dock count]}
