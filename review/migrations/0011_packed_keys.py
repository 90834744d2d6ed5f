from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("review", "0010_appeal_relations")]

    operations = [
        migrations.RemoveField(model_name="digest", name="keys"),
        migrations.AddField(model_name="digest", name="keys", field=models.BinaryField(default=b"")),
        # The scheduler makes them again. Until it has, each member's work is read in full.
        migrations.RunSQL("DELETE FROM review_digest", reverse_sql="DELETE FROM review_digest"),
    ]
