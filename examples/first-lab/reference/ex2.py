days = []
while (rain := float(input("Rain: "))) != 0:
    days.append(rain)
print(f"{len(days)} days had a mean of {sum(days) / len(days):.3f} mm.")
