from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0011_packed_keys"),
    ]

    operations = [
        migrations.AddField(
            model_name="challenge",
            name="judged_on_page",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
    ]
