types:
  patient: {names: [Alice Thorn, Bruno Silva, Chen Wu, Dora Mills, Eli Stern, Fatima Noor, Greg Lowe, Morgan], unnamed: 8, also: [client, registered patient]}
  nervous patient: {of: patient, also: [is anxious, has dental phobia]}
  insured: {of: patient, also: [has insurance, insured patient]}
  dentist: {names: [Dr Amin, Dr Keller, Dr Osborne, Dr Pak, Morgan, Dr Ruiz], also: [practitioner, dental surgeon]}
  treatment: {names: [filling, root canal, crown, scale and polish, extraction, whitening, x-ray, implant], also: [procedure, dental treatment]}
  cosmetic treatment: {of: treatment, also: [is cosmetic, aesthetic procedure]}
  language: {names: [Spanish, Urdu, Polish, Mandarin, German], also: [tongue]}
  appointment: {unnamed: 48, also: [visit, booking]}
relations:
  registered with: {from: patient, to: dentist, optional: yes, also: [usual dentist, on the list of]}
  speaks: {from: [patient, dentist], to: language, most: 2, also: [fluent in, language spoken]}
  supervises: {from: dentist, to: dentist, most: 2, also: [oversees, mentor of]}
  offers: {from: dentist, to: treatment, most: 4, also: [qualified for, provides]}
  date of birth: {from: [patient, dentist], date: [1945-01-01, 2000-12-31], also: [born on, birth date]}
  number of teeth: {from: patient, number: [8, 32], also: [teeth remaining, tooth count]}
  price: {from: treatment, number: [25, 2400], also: [fee, cost]}
  person seen: {from: appointment, to: patient, also: [booked for, attendee]}
  seen by: {from: appointment, to: dentist, also: [treating dentist, with]}
  work done: {from: appointment, to: treatment, also: [reason, procedure performed]}
  date: {from: appointment, date: [2023-01-01, 2024-12-31], also: [day, held on]}
  time: {from: appointment, number: [8, 19], also: [starts at, hour]}
  duration: {from: appointment, number: [10, 120], also: [minutes, length]}
  room: {from: appointment, text: [front surgery, back surgery, upstairs], also: [held in, treatment room]}
