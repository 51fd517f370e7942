types:
  laptop: {names: [AeroBook 13, Titan X17, Slate Pro, nimbus 14, Work Laptop 5, Vega, Flexa 360, Pixie Go, Forge G9], unnamed: 15, also: [notebook, laptop model]}
  touchscreen laptop: {of: laptop, also: [has a touchscreen, touch model]}
  discontinued: {of: laptop, also: [is discontinued, discontinued model]}
  brand: {names: [Korvo, Lumen, Aster Tech, Nexa, Brightline], also: [manufacturer, company]}
  processor: {names: [Zen 7, Core K5, Vega, M-Nine, helio 3], unnamed: 3, also: [CPU, chip]}
  port: {names: [HDMI, USB-C, Ethernet, SD slot, headphone jack], also: [connector, socket]}
  shop: {names: [ByteBarn, Laptop Land, Circuit 24, Dealhaus], unnamed: 2, also: [retailer, store]}
  listing: {unnamed: 55, also: [offer, shop offer]}
relations:
  made by: {from: [laptop, processor], to: brand, also: [maker, produced by]}
  powered by: {from: laptop, to: processor, also: [runs on, has CPU]}
  equipped with: {from: laptop, to: port, most: 4, also: [has port, connections]}
  succeeds: {from: laptop, to: laptop, optional: yes, also: [successor of, replaces]}
  weight: {from: laptop, number: [0.8, 3.9], also: [kilograms, mass]}
  screen size: {from: laptop, number: [11, 18], also: [inches, display diagonal]}
  battery life: {from: laptop, number: [4, 22], also: [hours per charge, runtime]}
  released: {from: [laptop, processor], date: [2018-01-01, 2024-12-31], also: [launch date, came out]}
  number of cores: {from: processor, number: [2, 24], also: [cores, core count]}
  product: {from: listing, to: laptop, also: [item offered, for model]}
  seller: {from: listing, to: shop, also: [sold by, offered at]}
  price: {from: listing, number: [250, 3500], also: [asking price, cost]}
  units in stock: {from: listing, number: [0, 60], also: [stock, quantity available]}
  condition: {from: listing, text: [new, used, refurbished], also: [state, sold as]}
