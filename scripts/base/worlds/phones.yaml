types:
  phone: {names: [Nova 12, Pixon 7a, Aero Max, Zed Flip, K30 Pro, Orbit, mini s, Terra X2, Lumo 5], unnamed: 20, also: [handset, smartphone]}
  foldable phone: {of: phone, also: [foldable, folding phone]}
  waterproof phone: {of: phone, also: [is waterproof, water resistant phone]}
  brand: {names: [Novatek, Pixon, Hanwei, Orbit, Sundial, Kestra], also: [manufacturer, phone maker]}
  chip: {names: [Falcon 8, A9 Turbo, Helix 900, Dragonfly, M2 lite], also: [processor, chipset]}
  feature: {names: [NFC, wireless charging, headphone jack, dual SIM, 5G, stylus], also: [capability, function]}
  shop: {names: [PhoneHut, MegaTech, Cell City, buyfast, Corner Mobile], also: [store, retailer]}
relations:
  made by: {from: [phone, chip], to: brand, also: [manufactured by, maker]}
  powered by: {from: phone, to: chip, also: [runs on, CPU]}
  supports: {from: phone, to: feature, most: 4, also: [has feature, comes with]}
  sells: {from: shop, to: phone, most: 10, also: [stocks, carries]}
  successor: {from: phone, to: phone, optional: yes, also: [replaced by, followed by]}
  price: {from: phone, number: [79, 1900], also: [cost, retail price]}
  weight: {from: phone, number: [110, 290], also: [mass in grams, grams]}
  screen size: {from: phone, number: [4.5, 7.9], also: [display inches, display size]}
  battery life: {from: phone, number: [8, 48], also: [hours per charge, endurance]}
  number of cameras: {from: phone, number: [1, 5], also: [cameras, camera count]}
  released on: {from: phone, date: [2018-01-01, 2024-12-31], also: [launch date, on sale since]}
  closes at: {from: shop, number: [0, 23], also: [closing time, open until]}
  colour: {from: phone, text: [black, silver, green, gold, pink], most: 2, also: [color, finish]}
  headquarters: {from: brand, text: [Korea, China, Finland, Taiwan], also: [based in, home country]}
