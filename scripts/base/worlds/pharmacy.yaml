types:
  medicine: {names: [Calmex, Dolorin 500, Nasoclear, Ferrovit, zentra, Cardiol, Night Medicine, Bronchex], unnamed: 16, also: [drug, medication]}
  over the counter: {of: medicine, also: [needs no prescription, otc medicine]}
  refrigerated medicine: {of: medicine, also: [must be kept cold, cold-chain drug]}
  condition: {names: [migraine, asthma, hay fever, insomnia, anaemia, gout], also: [ailment, illness]}
  manufacturer: {names: [Novagen, Halden Labs, Medika, Brandt], also: [drug company, pharma firm]}
  patient: {names: [Olive Hart, Ken Sato, Maria Lopes, Dev Patel, Ian Frost], unnamed: 8, also: [customer, client]}
  doctor: {names: [Dr Okafor, Dr Lind, Dr Reyes, Brandt], unnamed: 2, also: [physician, GP]}
  prescription: {unnamed: 45, also: [script, medication order]}
relations:
  treats: {from: medicine, to: condition, most: 3, also: [indicated for, used against]}
  made by: {from: medicine, to: manufacturer, also: [producer, manufactured by]}
  replaces: {from: medicine, to: medicine, most: 2, also: [supersedes, successor to]}
  price: {from: medicine, number: [1.5, 120.0], also: [cost, retail price]}
  packs in stock: {from: medicine, number: [0, 400], also: [stock level, number of packs]}
  form: {from: medicine, text: [tablet, syrup, cream, spray], also: [dosage form, presentation]}
  town: {from: [patient, doctor, manufacturer], text: [Leeds, York, Bath, Derby], also: [based in, city]}
  date of birth: {from: patient, date: [1935-01-01, 2018-12-31], also: [born on, birthdate]}
  item: {from: prescription, to: medicine, also: [drug prescribed, orders]}
  issued to: {from: prescription, to: patient, also: [recipient, written for]}
  prescriber: {from: prescription, to: doctor, also: [signed by, written by]}
  daily dose: {from: prescription, number: [5, 1000], also: [milligrams per day, dosage]}
  valid from: {from: prescription, date: [2022-01-01, 2023-12-31], also: [start date, begins]}
  valid until: {from: prescription, date: [2024-01-01, 2025-12-31], also: [expires, end date]}
